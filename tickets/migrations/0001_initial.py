import django.db.models.deletion
import django.utils.timezone
import tickets.models.attachments
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('support', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Ticket',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('identity_confirmed', models.BooleanField(help_text='The requester signed in, rather than being named.')),
                ('channel', models.CharField(choices=[('portal', 'Portal'), ('api', 'API'), ('desk', 'Desk'), ('mail', 'Mail')], max_length=10)),
                ('subject', models.CharField(max_length=500)),
                ('status', models.CharField(choices=[('open', 'Open'), ('waiting', 'Waiting'), ('resolved', 'Resolved'), ('closed', 'Closed')], default='open', max_length=10)),
                ('handler', models.CharField(choices=[('ai', 'AI'), ('human', 'Human')], max_length=10)),
                ('priority', models.PositiveSmallIntegerField(choices=[(1, 'Low'), (2, 'Normal'), (3, 'High'), (4, 'Urgent')], default=2)),
                ('handoff_reason', models.CharField(blank=True, choices=[('low_confidence', 'Low confidence'), ('no_knowledge', 'No articles for this product'), ('ungrounded', 'Answer not backed by an article'), ('questions_exhausted', 'Still unclear after questions'), ('solutions_exhausted', 'Solutions did not help'), ('runbook_exhausted', 'Runbook did not help'), ('tool_failed', 'A tool failed'), ('approval_rejected', 'Action rejected'), ('approval_expired', 'Approval expired'), ('verification_failed', 'Check still fails'), ('unverified_fix', 'Customer says fixed; not verified'), ('human_requested', 'Customer asked for a person'), ('model_requested', 'AI asked for a person'), ('provider_failed', 'Model unavailable'), ('unusable_output', "Model's answer unusable"), ('budget_exhausted', 'Budget used up'), ('policy', 'Always a person, by policy'), ('other_problems', 'Other problems remain'), ('kill_switch', 'Kill switch'), ('ai_off', 'AI off for this product'), ('taken_over', 'Taken over by staff'), ('internal_error', 'Internal error'), ('opened_by_staff', 'Opened for a caller'), ('reopened', 'Reopened by a reply'), ('known_issue', 'Linked to a known issue'), ('issue_withdrawn', 'Its known issue was withdrawn')], max_length=30)),
                ('awaits_approval', models.BooleanField(default=False, help_text="The AI has it, and needs staff's decision.")),
                ('public_title', models.CharField(blank=True, help_text='Set when staff publish it as a known issue.', max_length=200)),
                ('resolved_by', models.CharField(blank=True, choices=[('customer', 'Customer'), ('staff', 'Staff'), ('ai', 'AI'), ('system', 'System')], max_length=10)),
                ('reopened_from', models.CharField(blank=True, choices=[('customer', 'Customer'), ('staff', 'Staff'), ('ai', 'AI'), ('system', 'System')], help_text='Whose resolution did not hold.', max_length=10)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('updated_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('assignee', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='assigned_tickets', to=settings.AUTH_USER_MODEL)),
                ('category', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, to='support.category')),
                ('follows', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='follow_ups', to='tickets.ticket')),
                ('product', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='tickets', to='support.product')),
                ('requester', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='tickets', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Follower',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('news', models.CharField(blank=True, choices=[('resolved', 'Resolved'), ('closed', 'Closed'), ('withdrawn', 'Withdrawn')], max_length=10)),
                ('title', models.CharField(blank=True, help_text='The public title when the issue ended.', max_length=200)),
                ('is_due', models.BooleanField(default=False, help_text='There is news, and it is not yet in the outbox.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('customer', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('issue', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='followers', to='tickets.ticket')),
                ('ticket', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='tickets.ticket')),
            ],
        ),
        migrations.CreateModel(
            name='Event',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('opened', 'opened the ticket'), ('customer_wrote', 'wrote'), ('replied', 'replied'), ('noted', 'added a note'), ('assigned', 'assigned it to'), ('prioritised', 'set the priority to'), ('handed_off', 'passed it to staff'), ('handed_back', 'handed it to the AI'), ('approval_asked', 'asked staff to approve'), ('approved', 'approved'), ('rejected', 'refused'), ('withdrawn', 'withdrew its request for'), ('identity_confirmed', 'signed in, which confirms who they are'), ('published', 'published it as the known issue'), ('unpublished', 'withdrew the known issue'), ('linked', 'linked it to the known issue'), ('link_declined', 'said that it is not the known issue'), ('unlinked', 'passed it to staff, who withdrew the known issue'), ('resolved', 'resolved it'), ('closed', 'closed it'), ('reopened', 'reopened it'), ('thanks_dismissed', 'dismissed the reply as thanks'), ('followed_up', 'followed it up in'), ('tagged', 'added the tag'), ('untagged', 'removed the tag'), ('reminded', 'reminded the customer'), ('rated', 'rated the help'), ('bounced', 'could not deliver a mail:')], max_length=20)),
                ('actor_role', models.CharField(choices=[('customer', 'Customer'), ('staff', 'Staff'), ('ai', 'AI'), ('system', 'System')], max_length=10)),
                ('detail', models.CharField(blank=True, max_length=300)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('actor', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('ticket', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='events', to='tickets.ticket')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Message',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('author_role', models.CharField(choices=[('customer', 'Customer'), ('staff', 'Staff'), ('ai', 'AI'), ('system', 'System')], max_length=10)),
                ('body', models.TextField()),
                ('quoted', models.TextField(blank=True, help_text='The earlier mail that a mailed message ended with.')),
                ('internal', models.BooleanField(default=False)),
                ('offers_solution', models.BooleanField(default=False)),
                ('citations', models.JSONField(blank=True, default=list, help_text='Each with key, title and quote.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('author', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('ticket', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='messages', to='tickets.ticket')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Attachment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('size', models.PositiveIntegerField()),
                ('file', models.FileField(upload_to=tickets.models.attachments.stored_name)),
                ('message', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='attachments', to='tickets.message')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='OutgoingMail',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('subject', models.CharField(blank=True, max_length=300)),
                ('body', models.TextField(blank=True)),
                ('state', models.CharField(choices=[('pending', 'Pending'), ('sending', 'Sending'), ('sent', 'Sent'), ('failed', 'Failed'), ('unknown', 'Perhaps sent')], default='pending', max_length=10)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('due_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('error', models.CharField(blank=True, max_length=300)),
                ('follower', models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='mail', to='tickets.follower')),
                ('message', models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='mail', to='tickets.message')),
                ('recipient', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name_plural': 'outgoing mail',
            },
        ),
        migrations.CreateModel(
            name='IdempotencyKey',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=255)),
                ('request_digest', models.CharField(max_length=64)),
                ('created_id', models.BigIntegerField(null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('user', 'key'), name='idempotency_key_unique_for_user')],
            },
        ),
        migrations.CreateModel(
            name='IssueOffer',
            fields=[
                ('ticket', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='offer', serialize=False, to='tickets.ticket')),
                ('issue', models.ForeignKey(help_text='Empty until it is matched.', null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='tickets.ticket')),
            ],
        ),
        migrations.AddIndex(
            model_name='ticket',
            index=models.Index(fields=['status', 'handler', '-priority', 'id'], name='ticket_queue'),
        ),
        migrations.AddConstraint(
            model_name='ticket',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('resolved_by', ''), ('status__in', ['open', 'waiting'])), models.Q(('status', 'resolved'), models.Q(('resolved_by', ''), _negated=True)), ('status', 'closed'), _connector='OR'), name='ticket_resolved_by_matches_status'),
        ),
        migrations.AddIndex(
            model_name='follower',
            index=models.Index(condition=models.Q(('is_due', True)), fields=['id'], name='follower_due'),
        ),
        migrations.AddConstraint(
            model_name='follower',
            constraint=models.UniqueConstraint(condition=models.Q(('news', ''), ('ticket', None)), fields=('issue', 'customer'), name='follows_once'),
        ),
        migrations.AddIndex(
            model_name='message',
            index=models.Index(fields=['author', 'created_at'], name='message_rate_limit'),
        ),
        migrations.AddConstraint(
            model_name='message',
            constraint=models.CheckConstraint(condition=models.Q(('author_role', 'customer'), ('internal', True), _negated=True), name='customers_write_no_notes'),
        ),
        migrations.AddIndex(
            model_name='outgoingmail',
            index=models.Index(fields=['state', 'due_at'], name='mail_due'),
        ),
        migrations.AddConstraint(
            model_name='outgoingmail',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('follower', None), ('message', None)), models.Q(('body', ''), ('message', None)), models.Q(('body', ''), ('follower', None)), _connector='OR'), name='mail_has_one_source'),
        ),
    ]
